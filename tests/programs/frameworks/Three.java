import junit.framework.TestCase;

public class Three extends TestCase {
    public void testPasses() {
        assertEquals(1, 1);
    }

    public void testNumbers() {
        assertEquals(3, 1 + 1); // Three.testNumbers: 3 <> 2
    }

    public void testText() {
        assertEquals("Hello Ann", "Hi Ann"); // Three.testText: "Hello Ann" <> "Hi Ann"
    }

    public void testThrows() {
        Integer.parseInt("none"); // Three.testThrows
    }
}
