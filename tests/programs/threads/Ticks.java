import java.text.SimpleDateFormat;
import java.util.Date;

/** Reads the clock on either side of a step, and logs some of those times. */
public class Ticks {
    public static void main(String[] args) throws Exception {
        SimpleDateFormat format = new SimpleDateFormat("yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
        for (int tick = 0; tick < 6; tick++) {
            String before = format.format(new Date());
            Thread.sleep(20);
            String during = format.format(new Date());
            if (tick % 2 == 0) System.out.println(during.substring(11, 23) + " INFO tick " + tick);
            seen(before, during);
        }
    }

    static void seen(String before, String during) {}
}
