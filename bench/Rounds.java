import java.io.*;
import java.util.*;

/** Rounds of about 120 steps, each ending in a call of the kind that the first argument names. */
public class Rounds {
    interface Shape { int area(); }

    static final class Square implements Shape {
        final int side;
        Square(int side) { this.side = side; }
        public int area() { return side * side; }
    }

    public static void main(String[] args) throws IOException {
        File file = File.createTempFile("rounds", null);
        List<Shape> shapes = new ArrayList<>();
        for (int side = 0; side < 40; side++) shapes.add(new Square(side));
        OutputStream memory = new ByteArrayOutputStream();
        OutputStream disk = new FileOutputStream(file);
        int rounds = Integer.parseInt(args[1]);
        long total = 0;
        for (int round = 0; round < rounds; round++) {
            for (Shape shape : shapes) {
                total += shape.area();
            }
            if (args[0].equals("library")) memory.write(round);
            if (args[0].equals("file")) disk.write(round);
        }
        disk.close();
        System.out.println(file.delete() + " " + total);
    }
}
