// Its constants have getters so that a call need not first set up statics.
global class Math {
    global static Double E {
        get { return 2.718281828459045D; }
    }

    global static Double PI {
        get { return 3.141592653589793D; }
    }
}
