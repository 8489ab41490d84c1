from docs.generator import generated_files
from docs.generator.templating import REPOSITORY

files = {REPOSITORY / name: text for name, text in generated_files().items()}
for stale in {*REPOSITORY.glob("man/*/*"), *REPOSITORY.glob("completions/*")} - files.keys():
    stale.unlink()
for path, text in files.items():
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
