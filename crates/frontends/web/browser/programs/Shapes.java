/** Linked objects, an enum, an exception, a long and text that looks like markup. */
public class Shapes {
    enum Light { RED, GREEN, AMBER }

    static class Node {
        int key;
        Node left, right;

        Node(int key) { this.key = key; }
    }

    static Node insert(Node node, int key) {
        if (node == null) return new Node(key);
        if (key < node.key) node.left = insert(node.left, key);
        else node.right = insert(node.right, key);
        return node;
    }

    public static void main(String[] args) {
        long big = Long.MAX_VALUE;
        big--;
        String markup = "</script><img src=x onerror=alert(1)>";
        System.out.println(markup);
        Node root = null;
        for (int key : new int[] {4, 2, 6, 1, 3}) root = insert(root, key);
        Light light = Light.RED;
        for (int turn = 0; turn < 7; turn++) light = Light.values()[(light.ordinal() + 1) % 3];
        try {
            throw new IllegalStateException("<b>stuck</b>");
        } catch (IllegalStateException stuck) {
            System.out.println("caught");
        }
    }
}
