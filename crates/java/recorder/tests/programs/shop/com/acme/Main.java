package com.acme;

import com.acme.model.Stock;
import com.acme.util.Restock;
import java.util.ArrayList;
import java.util.List;

public class Main {
    static int opened;

    public static void main(String[] args) {
        opened = 9;
        Stock stock = new Stock();
        List<String> log = new ArrayList<>();
        log.add("opened");
        Restock.fill(stock);
        stock.sell(2);
        System.out.println(stock.count + " " + log + " " + args.length);
    }
}
