package com.acme.model;

public class Stock {
    public int count;

    public void sell(int amount) {
        int left = count - amount;
        count = left;
    }
}
