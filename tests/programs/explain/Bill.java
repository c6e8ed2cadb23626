import java.util.*;

public class Bill {
    static int cents(String price) {
        String[] parts = price.split("\\.");
        int whole = Integer.parseInt(parts[0]);
        int part = parts.length > 1 ? Integer.parseInt(parts[1]) : 0;
        return whole * 100 + part;
    }

    static int discounted(int total) {
        return total * 9 / 10;
    }

    static void refund() {
        System.out.println("refunded");
    }

    public static void main(String[] args) {
        List<String> prices = Arrays.asList("2.50", "1.5", "3");
        boolean isMember = args.length == 0;
        int total = 0;
        for (String price : prices) {
            total += cents(price);
        }
        if (isMember && total >= 700) {
            total = discounted(total);
        }
        System.out.print("due: ");
        System.out.println(total);
        if (total != 630) {
            throw new IllegalStateException("wrong total: " + total);
        }
        System.out.println("paid");
    }
}
