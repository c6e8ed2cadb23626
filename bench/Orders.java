/** Some 100 million steps of changes to a thousand objects that have getters. */
public class Orders {
    static final class Order {
        private final int price;
        private int quantity;

        Order(int price) {
            this.price = price;
        }

        int getQuantity() {
            return quantity;
        }

        long getTotal() {
            return (long) price * quantity;
        }
    }

    public static void main(String[] arguments) {
        Order[] orders = new Order[1000];
        for (int i = 0; i < orders.length; i++) {
            orders[i] = new Order(i % 90 + 1);
        }
        int seed = 1;
        for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
            Order order = orders[round % orders.length];
            for (int line = 0; line < 1000; line++) {
                seed = seed * 1103515245 + 12345;
                int amount = seed >>> 28;
                order.quantity += amount;
            }
        }
        System.out.println(orders[0].getQuantity() + " " + orders[1].getTotal());
    }
}
