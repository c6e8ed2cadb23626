import static org.hamcrest.CoreMatchers.*;
import static org.junit.Assert.*;

import com.google.common.truth.Truth;
import java.util.*;
import java.util.concurrent.*;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.SoftAssertions;
import org.junit.*;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

public class Four {
    @Rule public org.junit.rules.ErrorCollector errors = new org.junit.rules.ErrorCollector();
    List<Integer> cart = new ArrayList<>();

    static class Point {
        int x;

        Point(int x) {
            this.x = x;
        }
    }

    @After public void empty() {
        cart.clear();
    }

    @Test public void passes() {
        assertThrows(AssertionError.class, () -> assertEquals(1, 2));
    }

    @Test public void greets() {
        assertEquals("Hello Ann", "Hi Ann"); // Four.greets: "Hello Ann" <> "Hi Ann"
    }

    @Test public void beforeTearDown() {
        cart.add(7);
        assertEquals(Arrays.asList(8), cart); // Four.beforeTearDown: [8] <> [7]
    }

    @Test public void objects() {
        assertSame(new Point(1), new Point(2)); // Four.objects: Point{x: 1} <> Point{x: 2}
    }

    @Test public void arrays() {
        assertArrayEquals(new int[] {1, 2}, new int[] {1, 3}); // Four.arrays: [1, 2] <> [1, 3]
    }

    @Test public void nothing() {
        assertNull("there"); // Four.nothing: null <> "there"
    }

    @Test public void afterOneThatWasCaught() {
        passes();
        assertTrue(false); // Four.afterOneThatWasCaught
    }

    @Test public void onAnotherThread() throws Exception {
        FutureTask<Void> task = new FutureTask<>(() -> {
            assertEquals(5, 6); // Four.onAnotherThread: 5 <> 6
            return null;
        });
        new Thread(task).start();
        task.get();
    }

    @Test public void hamcrest() {
        assertThat(4, is(5)); // Four.hamcrest: 5 <> 4
    }

    @Test public void hamcrestWithNoValue() {
        assertThat(4, not(4)); // Four.hamcrestWithNoValue
    }

    @Test public void collected() {
        errors.checkThat("b", equalTo("a")); // Four.collected: "a" <> "b"
        errors.checkThat("d", equalTo("c"));
    }

    @Test public void assertJ() {
        Assertions.assertThat(Arrays.asList(1)).isEqualTo(Arrays.asList(2)); // Four.assertJ: [2] <> [1]
    }

    @Test public void assertJSoftly() {
        SoftAssertions softly = new SoftAssertions();
        softly.assertThat(1).isEqualTo(2); // Four.assertJSoftly: 2 <> 1
        softly.assertThat(3).isEqualTo(4);
        softly.assertAll();
    }

    @Test public void truth() {
        Truth.assertThat(1).isEqualTo(2); // Four.truth: 2 <> 1
    }

    @Test public void truthOfText() {
        Truth.assertThat("a").isEqualTo("b"); // Four.truthOfText: "b" <> "a"
    }

    public static class Expecting {
        @Test(expected = IllegalStateException.class) public void neverThrows() {
            try {
                Integer.parseInt("none");
            } catch (NumberFormatException beside) {
                Thread.yield();
            }
        } // Four$Expecting.neverThrows
    }

    @RunWith(Parameterized.class)
    public static class Rows {
        @Parameterized.Parameter public String text;

        @Parameterized.Parameters(name = "{0}") public static Object[] texts() {
            return new Object[] {"it's $(touch made) `x` !", "two\nlines", "twice", "twice"};
        }

        @Test public void isEmpty() {
            assertEquals("", text);
        }
    }
}
