import static org.junit.jupiter.api.Assertions.*;

import java.util.*;
import java.util.concurrent.*;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.parallel.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Five {
    @ParameterizedTest @ValueSource(ints = {2, 3}) void even(int n) {
        assertEquals(0, n % 2); // Five.even[2]: 0 <> 1
    }

    @RepeatedTest(2) void again(RepetitionInfo run) {
        assertEquals(2, run.getCurrentRepetition()); // Five.again[1]: 2 <> 1
    }

    @TestFactory Stream<DynamicTest> made() {
        return Stream.of(1L, 2L).map(n -> DynamicTest.dynamicTest("n", () -> assertEquals(1L, n))); // Five.made[2]: 1 <> 2
    }

    @Test void all() {
        assertAll(
                () -> assertEquals(1, 1),
                () -> assertEquals('a', 'b'), // Five.all: 'a' <> 'b'
                () -> assertEquals(3, 4));
    }

    @Test void arrays() {
        assertArrayEquals(new String[] {"a"}, new String[] {"a", "b"}); // Five.arrays: ["a"] <> ["a", "b"]
    }

    @Test void lists() {
        assertIterableEquals(Arrays.asList(1, 2), Arrays.asList(1, 3)); // Five.lists: [1, 2] <> [1, 3]
    }

    @Test void unequal() {
        assertNotEquals(1, 1); // Five.unequal
    }

    @Nested class Inner {
        @Test void near() {
            assertEquals(0.5, 0.75, 0.1); // Five$Inner.near: 0.5 <> 0.75
        }
    }

    @Nested @Execution(ExecutionMode.CONCURRENT) class Together {
        @Test void left() throws Exception {
            Meeting.ALL.await();
            assertEquals("left", "l"); // Five$Together.left: "left" <> "l"
        }

        @Test void right() throws Exception {
            Meeting.ALL.await();
            assertEquals("right", "r"); // Five$Together.right: "right" <> "r"
        }

        @Test void middle() throws Exception {
            Meeting.ALL.await();
        }
    }

    static class Meeting {
        static final CyclicBarrier ALL = new CyclicBarrier(3);
    }
}
