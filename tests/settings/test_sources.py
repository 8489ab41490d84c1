import pytest

from nextpdf_cli.cpus import usable_cpus
from tests.command import jobs


@pytest.mark.long
def test_a_flag_beats_the_environment_which_beats_the_config_file(nextpdf, tmp_path):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/nextpdf.toml").write_text('\ufefftarget = "from-config"\r\ncheckpoint-interval = 1\r\n')
    run = ("run", nextpdf.spool(jobs(2)), "--config", "etc/nextpdf.toml")
    assert nextpdf.json(*run)["checkpoint_saves"] == 2
    nextpdf(*run, env={"NEXTPDF_TARGET": "from-env"})
    nextpdf(*run, "--target", "from-flag", env={"NEXTPDF_TARGET": "unused"})
    folders = {name.rpartition("/")[0] for name in nextpdf.pdfs(tmp_path)}
    assert folders == {"etc/from-config", "from-env", "from-flag"}


@pytest.mark.long
def test_what_a_run_remembers_beats_the_environment_but_not_a_flag(nextpdf):
    nextpdf.run(jobs(1), "--checkpoint-interval", 1)
    nextpdf.spool(jobs(4), "r.jsonl")
    env = {"NEXTPDF_CHECKPOINT_INTERVAL": "50", "NEXTPDF_TARGET": "other", "NEXTPDF_WATERMARK": "DRAFT"}
    assert nextpdf.json("resume", "r", env=env)["checkpoint_saves"] == 3
    nextpdf.spool([*jobs(4), *jobs(4)], "r.jsonl")
    assert nextpdf.json("resume", "r", "--checkpoint-interval", 50)["checkpoint_saves"] == 1


@pytest.mark.parametrize(
    ("config", "env", "flags", "message"),
    [
        ("wokers = 2", {}, (), "wokers is not a setting. The nearest one is workers"),
        ("workers = true", {}, (), "workers must be a whole number"),
        ("workers = ", {}, (), "is not TOML"),
        ("", {"NEXTPDF_WORKRES": "2"}, (), "Did you mean NEXTPDF_WORKERS?"),
        ("", {"NEXTPDF_QUIET": "perhaps"}, (), "NEXTPDF_QUIET must be true or false"),
        ("", {"NEXTPDF_STATE": "x"}, (), "Did you mean NEXTPDF_STATE_DIR?"),
        ("", {}, ("--job-memory-mb", 30), "at least 200"),
        ("", {}, ("--engine", "chrome"), "--engine must be one of"),
        ("", {}, ("--run-id", "a..b"), "--run-id must be"),
        ("", {}, ("--window", 0), "--window must be"),
        ("", {}, ("--job-timeout", "nan"), "--job-timeout must be"),
        ("", {}, ("--retry-base-ms", 10, "--retry-max-ms", 5), "--retry-base-ms is larger"),
        ("", {}, ("--retry-max-ms", 604_800_001), "--retry-max-ms must be"),
        ("", {}, ("--config", "absent.toml"), "cannot be read"),
    ],
)
def test_a_wrong_setting_is_named_and_nothing_is_done(nextpdf, tmp_path, config, env, flags, message):
    (tmp_path / "c.toml").write_text(config)
    run = ("run", nextpdf.spool(jobs(1)), "--target", "out", "--config", "c.toml", *flags)
    assert message in nextpdf(*run, env=env, code=2).stderr
    assert not nextpdf.out.exists()
    assert not nextpdf.state.exists()


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/system/job", {"system/cpu.max": "50000 100000", "system/job/cpu.max": "max 100000"}),
        ("0::/", {"cpu.max": "100000 100000"}),
        (
            "3:cpu,cpuacct:/docker/x",
            {"cpu,cpuacct/cpu.cfs_quota_us": "90", "cpu,cpuacct/cpu.cfs_period_us": "100"},
        ),
    ],
)
def test_a_container_quota_limits_the_default_workers(tmp_path, membership, files):
    for name, text in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cpus(tmp_path, tmp_path / "membership") == 1


@pytest.mark.long
def test_a_retry_flag_is_checked_against_what_the_run_remembers(nextpdf):
    nextpdf.run(jobs(1), "--retry-base-ms", 10, "--retry-max-ms", 90_000)
    nextpdf("verify", "r", "--retry-max-ms", 50)
    nextpdf("dlq", "redrive", "--run-id", "r", "--retry-base-ms", 60_000)
    nextpdf("resume", "r", "--retry-base-ms", 60_000)
    assert "is larger" in nextpdf("resume", "r", "--retry-max-ms", 50_000, code=2).stderr


def test_a_variable_for_an_option_that_is_only_a_flag_is_refused(nextpdf):
    nextpdf.run(["{}"], code=3)
    prune, env = ("prune", "--older-than", "0s"), {"NEXTPDF_DRY_RUN": "1", "NEXTPDF_TENANT": "acme"}
    assert "give --dry-run" in nextpdf(*prune, env=env, code=2).stderr
    assert "give --tenant" in nextpdf("dlq", "discard", "--run-id", "r", env=env, code=2).stderr
    nextpdf(*prune, "--dry-run", env=env)
    nextpdf("resume", "r", env=env, code=3)


@pytest.mark.long
def test_skipped_jobs_go_in_larger_groups_unless_the_interval_is_given(nextpdf):
    run = ("run", nextpdf.spool(jobs(2400)), "--target", "out", "--workers", 2)
    assert nextpdf.json(*run)["checkpoint_saves"] >= 6
    assert 2 <= nextpdf.json(*run)["checkpoint_saves"] < 6
    assert nextpdf.json(*run, "--checkpoint-interval", 100)["checkpoint_saves"] >= 24
