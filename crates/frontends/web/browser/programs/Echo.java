import java.util.Scanner;

public class Echo {
    public static void main(String[] args) throws Exception {
        Scanner in = new Scanner(System.in);
        int count = 0;
        System.out.print("Next? ");
        while (in.hasNextLine()) {
            String line = in.nextLine();
            for (int pause = 0; pause < 4; pause++) Thread.sleep(150);
            count++;
            System.out.print(line.length() + "\nNext? ");
        }
        System.out.println("lines " + count);
    }
}
