import java.util.ArrayList;
import java.util.List;

/** Sells one seat twice. docs/guides/java.md finds out why. */
public class Seats {
    private final List<Integer> free = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6));

    /** Books the wanted seat if it is free, and otherwise the first free one. */
    int book(int wanted) {
        int seat = free.contains(wanted) ? wanted : free.get(0);
        free.remove(seat);
        return seat;
    }

    public static void main(String[] arguments) {
        Seats hall = new Seats();
        int ann = hall.book(3);
        int bob = hall.book(1);
        int eve = hall.book(3);
        System.out.println("Ann " + ann + ", Bob " + bob + ", Eve " + eve);
    }
}
