global class Blob {
    // A character for each byte.
    String bytes;

    global Integer size() {
        return bytes.length();
    }

    global override String toString() {
        return decoded(true);
    }

    global override Boolean equals(Object other) {
        return other instanceof Blob && bytes.equals(((Blob) other).bytes);
    }

    global override Integer hashCode() {
        return bytes.hashCode();
    }
}
