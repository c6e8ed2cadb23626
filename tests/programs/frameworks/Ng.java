import static org.testng.Assert.*;

import java.util.*;
import org.testng.SkipException;
import org.testng.annotations.*;
import org.testng.asserts.SoftAssert;

public class Ng {
    @DataProvider public Object[][] numbers() {
        return new Object[][] {{4}, {5}, {6}};
    }

    @Test public void odd() {
        assertEquals(5 / 2, 3); // Ng.odd: 3 <> 2
    }

    @Test(dataProvider = "numbers") public void even(int n) {
        assertEquals(n % 2, 0); // Ng.even[2]: 0 <> 1
    }

    @Test public void lists() {
        assertEquals(Arrays.asList(1, 3), Arrays.asList(1, 2)); // Ng.lists: [1, 2] <> [1, 3]
    }

    @Test public void unequal() {
        assertNotEquals("a", "a"); // Ng.unequal
    }

    @Test public void softly() {
        SoftAssert softly = new SoftAssert();
        softly.assertEquals("b", "a"); // Ng.softly: "a" <> "b"
        softly.assertEquals("d", "c");
        softly.assertAll();
    }

    @Test(expectedExceptions = NumberFormatException.class) public void throwsAsExpected() {
        Integer.parseInt("none");
    }

    @Test(expectedExceptions = IllegalStateException.class) public void throwsAnother() {
        Integer.parseInt("none"); // Ng.throwsAnother
    }

    @Test(expectedExceptions = IllegalStateException.class) public void neverThrows() {
    } // Ng.neverThrows

    @Test public void skips() {
        throw new SkipException("not today");
    }

    @Test(dependsOnMethods = "odd") public void depends() {}
}
