from wikid.cli import main

main(prog_name="wikid")
