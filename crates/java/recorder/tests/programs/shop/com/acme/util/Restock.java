package com.acme.util;

import com.acme.model.Stock;

public class Restock {
    public static void fill(Stock stock) {
        stock.count = 10;
    }
}
