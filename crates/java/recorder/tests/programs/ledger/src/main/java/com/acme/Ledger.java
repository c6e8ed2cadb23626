package com.acme;

public class Ledger {
    public static class Rates {
        public int percent(String kind) {
            return kind.length();
        }
    }

    long balance;

    void deposit(long amount, Rates rates) {
        balance += amount;
        balance -= amount * rates.percent("fee") / 100;
    }
}
