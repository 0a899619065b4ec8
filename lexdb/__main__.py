from lexdb.cli import main

main()
