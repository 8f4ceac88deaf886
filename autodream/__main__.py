from autodream.cli.main import main

main()
