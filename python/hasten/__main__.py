from hasten._driver import main

if __name__ == "__main__":
    main()
