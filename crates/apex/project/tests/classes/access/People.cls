@IsTest
public class People {
    static Integer count = 0;

    public static User hire(String profileName, List<String> sets) {
        User made = new User(
            LastName = 'Hand', Alias = 'hand', Email = 'hand@example.com', Username = 'hand' + ++count + '@example.com',
            TimeZoneSidKey = 'GMT', LocaleSidKey = 'en_US', LanguageLocaleKey = 'en_US', EmailEncodingKey = 'UTF-8',
            Profile = new Profile(Name = profileName)
        );
        System.runAs(administrator()) {
            insert made;
            for (PermissionSet each : [SELECT Id FROM PermissionSet WHERE Name IN :sets]) {
                insert new PermissionSetAssignment(AssigneeId = made.Id, PermissionSetId = each.Id);
            }
        }
        return made;
    }

    public static User hire(String profileName) {
        return hire(profileName, new List<String>());
    }

    public static User sailor() {
        return hire('Minimum Access - Salesforce', new List<String>{ 'Sailor' });
    }

    public static User administrator() {
        return new User(Id = '005000000000001');
    }
}
