"""Pressing Tab in real shells. Each function returns the line as it then stands."""

import os
import pty
import select
import shlex
import subprocess
import time

from tests.docs.pages import REPOSITORY
from tests.needs import need_program

COMPLETIONS = shlex.quote(str(REPOSITORY / "completions"))
CURSOR = "▮"
_SHOW_LINE, _LEFT = "\x14", "\x02"
_BASH = rf"""
    source {COMPLETIONS}/nextpdf.bash
    bind -x '"\C-t": printf "<<%s>>" "$READLINE_LINE"'
    PS1='READY '
"""
_ZSH = rf"""
    fpath=({COMPLETIONS} $fpath)
    autoload -U compinit && compinit -u -D
    show() {{ printf '<<%s>>' "$BUFFER" }}
    zle -N show && bindkey -e && bindkey '^T' show
    PS1='READY '
"""


def bash(line, folder, env):
    (folder / ".bashrc").write_text(_BASH)
    return _press_tab([need_program("bash"), "--rcfile", folder / ".bashrc", "-i"], line, folder, env)


def zsh(line, folder, env):
    (folder / ".zshrc").write_text(_ZSH)
    return _press_tab([need_program("zsh"), "-d", "-i"], line, folder, env | {"ZDOTDIR": str(folder)})


def fish(line, folder, env):
    """fish lists the candidates for a line's end. Like Tab, this takes one only if it is alone."""
    before, _, after = line.partition(CURSOR)
    assert not after
    script = f"set fish_complete_path {COMPLETIONS}; complete -C $argv[1]"
    command = [need_program("fish"), "--no-config", "-c", script, before]
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=True)
    assert not result.stderr
    start, _, word = before.rpartition(" ")
    found = [each.partition("\t")[0] for each in result.stdout.splitlines() if each.startswith(word)]
    return f"{start} {found[0]}" if len(found) == 1 else before


def _press_tab(command, line, folder, env):
    before, _, after = line.partition(CURSOR)
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **streams) as shell:
        try:
            _read_until(ours, b"READY ")
            os.write(ours, f"{before}{after}{_LEFT * len(after)}\t{_SHOW_LINE}".encode())
            return " ".join(_read_until(ours, b">>").rpartition("<<")[2].partition(">>")[0].split())
        finally:
            shell.kill()
            os.close(ours)
            os.close(theirs)


def _read_until(descriptor, wanted):
    seen, deadline = b"", time.monotonic() + 60
    while wanted not in seen:
        assert select.select([descriptor], [], [], max(0, deadline - time.monotonic()))[0], seen
        seen += os.read(descriptor, 4096)
    return seen.decode()
