import java.util.*;

/** Ends in the way that its argument names. */
public class Endings {
    public static void main(String[] args) throws Exception {
        int before = 41;
        before++;
        System.out.println("ready");
        switch (args[0]) {
            case "exit": System.exit(7); break;
            case "halt": Runtime.getRuntime().halt(8); break;
            case "throw": fail(before); break;
            case "memory": for (List<Object> hoard = new ArrayList<>(); ; ) hoard.add(new StringBuilder(1 << 22));
            case "overflow": descend(0); break;
            case "crowd": crowd(); break;
            case "child": new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp", args[1], "Endings", "halt").start().waitFor(); break;
            case "kill": new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor(); break;
            case "input": for (Scanner in = new Scanner(System.in); in.hasNextInt(); ) System.out.println(before += in.nextInt()); break;
            default: while (true) before++;
        }
    }

    /** Fits in 32 MB, but not together with the agent's note of each object. */
    static void crowd() {
        int[] first = {1};
        int[][] all = new int[600_000][];
        for (int i = 0; i < all.length; i++) all[i] = new int[0];
        first[0] = 2;
        System.exit(all.length / 100_000);
    }

    static int descend(int n) {
        return descend(n + 1);
    }

    static void fail(int n) {
        try {
            n = n / (n - 42);
        } finally {
            n = -1;
        }
    }
}
