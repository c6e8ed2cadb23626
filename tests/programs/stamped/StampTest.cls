@IsTest
class StampTest {
    @IsTest static void stamps() {
        insert new Account(Name = 'Reef', Phone = '1');
        String found = [SELECT Description FROM Account].Description;
        Assert.areEqual(new List<String>{'To Reef'}, new List<String>{found});
    }
}
