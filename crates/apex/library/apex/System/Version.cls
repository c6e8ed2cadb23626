global class Version {
    Integer major, minor, patch;

    global Version(Integer major, Integer minor) {
        this(major, minor, null);
    }

    global Version(Integer major, Integer minor, Integer patch) {
        this.major = major;
        this.minor = minor;
        this.patch = patch;
    }

    global Integer major() { return major; }
    global Integer minor() { return minor; }
    global Integer patch() { return patch; }

    // A version with no patch number equals each of its patches.
    global Integer compareTo(Version other) {
        if (major != other.major) {
            return major - other.major;
        }
        if (minor != other.minor) {
            return minor - other.minor;
        }
        return patch == null || other.patch == null ? 0 : patch - other.patch;
    }

    global override String toString() {
        return major + '.' + minor + (patch == null ? '' : '.' + patch);
    }
}
