// A line marked `yes` must be among the causes of the next check's value, and be sure. One marked `maybe` must be there
// and may be unsure. One marked `no` must not be there.
public class Causes {
    class OopsException extends Exception {
    }

    static void check(Object value) {
        return;
    }

    static void queriedField() {
        String kept = 'Acme'; // yes
        String other = 'Oslo'; // no
        Account made = new Account(Name = kept); // yes
        made.BillingCity = other; // no
        insert made; // yes
        insert new Account(Name = 'Other'); // no
        update new Account(Id = made.Id, BillingCity = 'Rome'); // no
        Account found = [SELECT Name, BillingCity FROM Account WHERE Id = :made.Id]; // yes
        check(found.Name);
    }

    static void staleUpdate() {
        Account made = new Account(Name = 'Old'); // yes
        insert made; // yes
        Account stale = [SELECT Name FROM Account ORDER BY Id DESC LIMIT 1]; // yes
        update new Account(Id = made.Id, Name = 'New');
        update stale; // yes
        check([SELECT Name FROM Account ORDER BY Id DESC LIMIT 1].Name);
    }

    public static void entitle(List<Contact> contacts, Map<Id, Contact> before) {
        for (Contact each : contacts) { // yes
            each.Department = 'Sales'; // no
            if (before == null) { // yes
                each.Title = 'Dr ' + each.LastName; // yes
            }
        }
    }

    static void throughTrigger() {
        String name = 'Who'; // yes
        Contact made = new Contact(); // yes
        made.LastName = name; // yes
        made.Phone = '1'; // no
        made.Title = 'Mr'; // no
        insert made; // yes
        made.Phone = '2'; // no
        List<Contact> found = [SELECT Title FROM Contact]; // yes
        check(found[0].Title);
    }

    static void formula() {
        Account made = new Account(Name = 'Sums');
        made.NumberOfEmployees = 4; // maybe
        made.Phone = '3'; // no
        insert made; // maybe
        check([SELECT Double__c FROM Account WHERE Id = :made.Id].Double__c);
    }

    static void rollUp() {
        Account made = new Account(Name = 'Deals');
        insert made;
        Opportunity deal = new Opportunity(Name = 'One', AccountId = made.Id, CloseDate = Date.today());
        deal.Amount = 5; // maybe
        deal.StageName = 'Prospecting'; // no
        insert deal; // maybe
        check([SELECT Pipeline__c FROM Account WHERE Id = :made.Id].Pipeline__c);
    }

    static void rowsFound() {
        Case gone = new Case(Subject = 'a');
        Case left = new Case();
        left.Subject = 'a'; // maybe
        left.Description = 'b'; // no
        insert new List<Case>{ gone, left }; // yes
        delete gone; // maybe
        String wanted = 'a'; // yes
        String unused = 'b'; // no
        String text = 'SELECT Id FROM Case WHERE Subject = :wanted'; // yes
        check(Database.query(text).size());
    }

    static void refused() {
        Account made = new Account(); // yes
        insert new Account(Name = 'Fine'); // no
        String message;
        try {
            insert made; // yes
        } catch (DmlException failure) {
            message = failure.getMessage(); // yes
        }
        check(message);
    }

    static void collections() {
        Integer first = 1; // no
        Integer second = 1; // yes
        List<Integer> items = new List<Integer>{ first, second }; // yes
        items.remove(0); // no
        items.add(7); // no
        List<Integer> copy = items.clone(); // yes
        Map<String, Integer> byName = new Map<String, Integer>(); // yes
        byName.put('other', 2); // no
        byName.put('one', copy[0]); // yes
        List<Integer> values = byName.values(); // yes
        check(values[1]);
    }

    static void keys() {
        Map<Object, String> names = new Map<Object, String>(); // yes
        names.put(1, 'lost'); // no
        names.put(2, 'other'); // no
        names.put(1, 'kept'); // yes
        check(names.get(1));
    }

    static void sets() {
        Set<String> seen = new Set<String>(); // yes
        String last;
        seen.add('a'); // yes
        for (String each : seen) { // yes
            last = each.toUpperCase(); // yes
        }
        seen.add('b'); // no
        check(last);
    }

    virtual class Shape {
        Integer sides = 3; // yes
        Integer unused = 4; // no
        Integer size {
            get {
                return size * sides; // yes
            }
            set {
                size = value + 1; // yes
            }
        }
    }

    class Triangle extends Shape {
    }

    class Lazy {
        Integer get() {
            return 2; // yes
        }
    }

    static void properties() {
        Shape made = new Triangle(); // yes
        made.size = 5; // no
        made.size = new Lazy().get(); // yes
        check(made.size);
    }

    static void choices() {
        String name = 'Ann'; // yes
        Integer passedOver = 1; // no
        Integer taken = 2; // yes
        Account none; // yes
        Integer result = name.startsWith('B') && passedOver > 0 ? passedOver : (none?.NumberOfEmployees ?? taken); // yes
        check(result);
    }

    static void switches() {
        Integer kind = 2; // yes
        String result = 'none'; // no
        switch on kind { // yes
            when 1 { // yes
                result = 'one'; // no
            }
            when 2, 3 { // yes
                result = 'few'; // yes
            }
        }
        check(result);
    }

    static Integer risky(Integer divisor) {
        Integer steps = 0; // no
        try {
            if (divisor == 0) { // yes
                throw new OopsException('zero'); // yes
            }
            return 1; // no
        } finally {
            steps++; // no
        }
    }

    static Integer guarded(Integer divisor) {
        Integer cleaned = 0; // no
        try {
            risky(divisor); // yes
            return 0; // no
        } catch (OopsException failure) {
            return -1; // yes
        } finally {
            cleaned++;
        }
    }

    static void exceptions() {
        Integer divisor = 0; // yes
        check(guarded(divisor));
    }

    class ByLength implements Comparator<String> {
        public Integer compare(String left, String right) {
            return left.length() - right.length(); // yes
        }
    }

    static void callbacks() {
        List<String> words = new List<String>(); // yes
        words.add('three'); // yes
        words.add('one'); // yes
        words.sort(new ByLength()); // yes
        check(words[0]);
    }

    public static void main() {
        queriedField();
        staleUpdate();
        throughTrigger();
        formula();
        rollUp();
        rowsFound();
        refused();
        collections();
        keys();
        sets();
        properties();
        choices();
        switches();
        exceptions();
        callbacks();
    }
}
