import org.testng.annotations.*;

public class Unready {
    @BeforeClass public void connect() {
        org.testng.Assert.assertEquals(0, 1); // Unready.connect: 1 <> 0
    }

    @Test public void works() {}
}
