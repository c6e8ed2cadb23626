package com.acme;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class UnreadyTest {
    @BeforeAll
    static void prepare() {
        Integer.parseInt("none");
    }

    @Test
    void neverRuns() {}
}
