global virtual class Object {
    global virtual Boolean equals(Object other) {
        return Internal.settle(Internal.compare(this, other, false));
    }

    global virtual Integer hashCode() {
        return Internal.hash(this, false);
    }

    global virtual String toString() {
        return Internal.describe(this, false);
    }
}
