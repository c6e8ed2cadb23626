global class OrgLimits {
    static Map<String, OrgLimit> all = new Map<String, OrgLimit>();

    static {
        add('DailyApiRequests', 100000);
        add('DailyAsyncApexExecutions', 250000);
        add('MassEmail', 5000);
        add('SingleEmail', 5000);
    }

    static void add(String name, Integer most) {
        OrgLimit made = new OrgLimit();
        made.name = name;
        made.most = most;
        all.put(name, made);
    }

    global static List<OrgLimit> getAll() { return all.values(); }
    global static Map<String, OrgLimit> getMap() { return all.clone(); }
}

global class OrgLimit {
    String name;
    Integer most, reserved = 0;

    global String getName() { return name; }
    global Integer getLimit() { return most; }
    global Integer getValue() { return 0; }
}
