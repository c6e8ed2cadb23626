@IsTest
private class RevenueTest {
    @IsTest
    static void countsAWonDeal() {
        Account acme = new Account(Name = 'Acme', AnnualRevenue = 0);
        insert acme;
        Opportunity deal = new Opportunity(Name = 'Anvils', AccountId = acme.Id, Amount = 500);
        deal.StageName = 'Prospecting';
        deal.CloseDate = Date.newInstance(2030, 1, 31);
        insert deal;

        deal.StageName = 'Closed Won';
        update deal;
        deal.NextStep = 'Send the invoice';
        update deal;

        Assert.areEqual(500, [SELECT AnnualRevenue FROM Account].AnnualRevenue);
    }
}
