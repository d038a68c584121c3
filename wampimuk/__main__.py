from wampimuk.cli.main import main

main()
