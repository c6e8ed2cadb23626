import java.util.*;

/** Each call changes several cells. */
public class Whole {
    public static void main(String[] args) {
        StringBuilder text = new StringBuilder("0123456789");
        text.append("ab");
        text.append("cd").append(12.5);
        text.delete(1, 4);
        int[] numbers = {4, 3, 2, 1};
        Arrays.fill(numbers, 0, 2, 7);
        Arrays.sort(numbers, 1, 4);
        System.arraycopy(numbers, 0, numbers, 2, 2);
        Set<Integer> set = new HashSet<>();
        set.addAll(Arrays.asList(3, 1, 2));
        List<Integer> list = new ArrayList<>(Arrays.asList(1, 2, 3, 4));
        List<Integer> part = list.subList(1, 3);
        Collections.reverse(list);
        part.add(9);
        Queue<Integer> heap = new PriorityQueue<>(Arrays.asList(1, 2, 3));
        heap.poll();
        return;
    }
}
