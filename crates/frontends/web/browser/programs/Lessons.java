import java.util.*;

public class Lessons {
    record Point(int x, int y) {}
    enum Stage { NEW, PAID, SENT }
    static class Order { Stage stage = Stage.NEW; }
    static class Node { int key; Node left, right; Node(int key) { this.key = key; } }
    static class Link { int value; Link next; Link(int value, Link next) { this.value = value; this.next = next; } }

    static void keys() {
        Map<Integer, Integer> squares = new HashMap<>();
        for (int n = 3; n < 6; n++) squares.put(n, n * n);
        Map<Point, Integer> heights = new HashMap<>();
        heights.put(new Point(1, 2), 7);
        System.out.println("keys");
    }

    static void orders() {
        Order[] orders = {new Order(), new Order(), new Order()};
        orders[1].stage = Stage.SENT;
        for (Order order : orders) {
            if (order.stage == Stage.NEW) order.stage = Stage.PAID;
        }
        System.out.println("orders");
    }

    static void paths() {
        int[][] ways = new int[3][4];
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 4; column++) {
                ways[row][column] = row == 0 || column == 0 ? 1 : ways[row - 1][column] + ways[row][column - 1];
            }
        }
    }

    static void search(int[] sorted) {
        int lo = 1, hi = 4;
        int middle = (lo + hi) / 2;
        System.out.println(sorted[middle]);
    }

    static Node insert(Node node, int key) {
        if (node == null) return new Node(key);
        if (key < node.key) node.left = insert(node.left, key);
        else node.right = insert(node.right, key);
        return node;
    }

    static void trees() {
        Node root = null;
        for (int key : new int[] {50, 30, 70, 40, 20}) root = insert(root, key);
    }

    static void reverse(Link head) {
        Link done = null;
        while (head != null) {
            Link rest = head.next;
            head.next = done;
            done = head;
            head = rest;
        }
        System.out.println(done.value);
    }

    public static void main(String[] args) {
        keys();
        orders();
        paths();
        search(new int[] {2, 3, 5, 7, 11});
        trees();
        reverse(new Link(1, new Link(2, new Link(3, null))));
    }
}
