from tinkuy.cli.main import run

run()
