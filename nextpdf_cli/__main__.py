from nextpdf_cli.cli import main

main()
