global class Set<T> implements Iterable<T> {
    global Boolean contains(T item) {
        return Internal.has(this, item);
    }

    global Boolean add(T item) {
        Integer before = size();
        Internal.put(this, item, null);
        return size() != before;
    }

    global Boolean remove(T item) {
        Integer before = size();
        Internal.remove(this, item);
        return size() != before;
    }

    global Boolean addAll(Iterable<T> items) {
        Integer before = size();
        for (Object item : Internal.items(items)) {
            Internal.put(this, item, null);
        }
        return size() != before;
    }

    global Boolean containsAll(Iterable<T> items) {
        for (Object item : Internal.items(items)) {
            if (!Internal.has(this, item)) {
                return false;
            }
        }
        return true;
    }

    global Boolean removeAll(Iterable<T> items) {
        Integer before = size();
        for (Object item : Internal.items(items)) {
            Internal.remove(this, item);
        }
        return size() != before;
    }

    global Boolean retainAll(Iterable<T> items) {
        Set<Object> unwanted = new Set<Object>(Internal.items(this));
        unwanted.removeAll(items);
        return removeAll((Iterable<T>) Internal.items(unwanted));
    }

    global Iterator<T> iterator() {
        return (Iterator<T>) Internal.iteratorOver(Internal.items(this), this);
    }
}
