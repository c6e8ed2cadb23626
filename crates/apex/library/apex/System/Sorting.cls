public class Sorting {
    public class NaturalOrder implements Comparator<Object> {
        public Integer compare(Object left, Object right) {
            if (left == null || right == null) {
                return (left == null ? 0 : 1) - (right == null ? 0 : 1);
            }
            if (left instanceof SObject && right instanceof SObject) {
                return SObject.order((SObject) left, (SObject) right);
            }
            if (!(left instanceof Comparable)) {
                throw new ListException('One or more of the items in this list is not Comparable');
            }
            return ((Comparable) left).compareTo(right);
        }
    }

    // A merge sort, which keeps equal items in their order.
    public static void sort(List<Object> items, Comparator<Object> order) {
        Integer size = items.size();
        List<Object> source = Internal.items(items);
        for (Integer width = 1; width < size; width *= 2) {
            List<Object> merged = new List<Object>();
            for (Integer start = 0; start < size; start += 2 * width) {
                Integer middle = start + width < size ? start + width : size;
                Integer stop = middle + width < size ? middle + width : size;
                Integer left = start, right = middle;
                while (left < middle || right < stop) {
                    Boolean takesRight = left == middle || (right < stop && order.compare(source[right], source[left]) < 0);
                    merged.add(takesRight ? source[right++] : source[left++]);
                }
            }
            source = merged;
        }
        for (Integer i = 0; i < size; i++) {
            items[i] = source[i];
        }
    }
}
