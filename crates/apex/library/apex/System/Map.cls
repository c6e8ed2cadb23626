global class Map<K, V> {
    global V get(K key) {
        return (V) Internal.get(this, key);
    }

    global Boolean containsKey(K key) {
        return Internal.has(this, key);
    }

    global V put(K key, V value) {
        return (V) Internal.put(this, key, value);
    }

    global V remove(K key) {
        return (V) Internal.remove(this, key);
    }

    global void putAll(Map<K, V> other) {
        List<Object> keys = Internal.items(other), values = other.values();
        for (Integer i = 0; i < keys.size(); i++) {
            Internal.put(this, keys[i], values[i]);
        }
    }

    global void putAll(List<SObject> records) {
        for (SObject record : records) {
            Internal.putHashed(this, record.Id, null, record);
        }
    }

    // The constructor is stricter about records than putAll is.
    public void putFirst(Map<K, V> other) {
        putAll(other);
    }

    public void putFirst(List<SObject> records) {
        for (Integer i = 0; i < records.size(); i++) {
            Id key = records[i].Id;
            if (key == null) {
                throw new ListException('Row with null Id at index: ' + i);
            } else if (Internal.hasHashed(this, key, null)) {
                throw new ListException('Row with duplicate Id at index: ' + i);
            }
            Internal.putHashed(this, key, null, records[i]);
        }
    }

    global SObjectType getSObjectType() {
        return Internal.recordType(this, 1);
    }

    global Map<K, V> deepClone() {
        getSObjectType();
        Map<K, V> copies = clone();
        for (Object key : Internal.items(this)) {
            Internal.put(copies, key, ((SObject) Internal.get(this, key))?.clone(true, true, true));
        }
        return copies;
    }
}
