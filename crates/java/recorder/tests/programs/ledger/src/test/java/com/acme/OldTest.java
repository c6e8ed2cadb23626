package com.acme;

public class OldTest {
    @org.junit.Test
    public void startsEmpty() {
        org.junit.Assert.assertEquals(1, new Ledger().balance);
    }
}
