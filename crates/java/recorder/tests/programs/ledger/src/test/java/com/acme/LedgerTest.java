package com.acme;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerTest {
    final Ledger ledger = new Ledger();

    @Test
    void usesTheMockedRate() {
        Ledger.Rates rates = mock(Ledger.Rates.class);
        when(rates.percent("fee")).thenReturn(50);
        ledger.deposit(100, rates);
        System.out.println("mocked");
        assertEquals(50, ledger.balance);
    }

    @Test
    void keepsItAll() {
        assertThrows(NullPointerException.class, () -> ledger.deposit(0, null));
        ledger.deposit(100, new Ledger.Rates());
        assertEquals(100, ledger.balance);
    }

    @Test
    void checksAllAtOnce() {
        assertAll(
                () -> assertEquals(1, ledger.balance),
                () -> assertEquals(2, ledger.balance));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void smallSumsAreFree(long amount) {
        ledger.deposit(amount, new Ledger.Rates());
        assertEquals(amount, ledger.balance);
    }

    @Test
    @Disabled
    void later() {}
}
