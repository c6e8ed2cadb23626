// Internal.iteratorOver makes one, and sets its fields by name.
public class ListIterator<T> implements Iterator<T> {
    List<T> items;
    Integer taken;

    global Boolean hasNext() {
        return taken < items.size();
    }

    global T next() {
        if (!hasNext()) {
            throw new NoSuchElementException('Iterator has no more elements.');
        }
        return items[taken++];
    }
}
