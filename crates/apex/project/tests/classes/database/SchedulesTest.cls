@IsTest
class SchedulesTest {
    class Idle implements Schedulable {
        public void execute(SchedulableContext context) {}
    }

    static String next(String cron) {
        try {
            Id made = System.schedule(cron, cron, new Idle());
            return [SELECT NextFireTime FROM CronTrigger WHERE Id = :made].NextFireTime.format('EEE d H');
        } catch (Exception e) {
            return e.getTypeName();
        }
    }

    // May 2100 starts on a Saturday, and October 2100 ends on a Sunday.
    @IsTest
    static void eachSignPicksItsDay() {
        Map<String, String> expected = new Map<String, String>{
            '0 0 1 1W 5 ?' => 'Mon 3 1', '0 0 1 15W 5 ?' => 'Fri 14 1', '0 0 1 16W 5 ?' => 'Mon 17 1', '0 0 1 LW 10 ?' => 'Fri 29 1',
            '0 0 1 L 2 ?' => 'Sun 28 1', '0 0 1 L-2 5 ?' => 'Sat 29 1', '0 0 1 ? 5 FRI#2' => 'Fri 14 1', '0 0 1 ? 5 2L' => 'Mon 31 1',
            '0 0 22-2 ? 5 SUN-MON' => 'Sun 2 0', '0 0 1 ? 5 6#5' => 'System.AsyncException', '0 0/5 1 1 5 ?' => 'System.StringException',
            '0 0 1 1 5 MON' => 'System.StringException', '0 0 24 1 5 ?' => 'System.StringException'
        };
        for (String cron : expected.keySet()) {
            Assert.areEqual(expected.get(cron), next(cron + ' 2100'), cron);
        }
    }

    @IsTest
    static void aNameIsTakenUntilItsJobIsAborted() {
        String cron = '0 0 1 1 5 ? 2100';
        next(cron);
        Assert.areEqual('System.AsyncException', next(cron));
        System.abortJob([SELECT CronTriggerId FROM AsyncApexJob].CronTriggerId);
        Assert.areEqual('Aborted', [SELECT Status FROM AsyncApexJob].Status);
        Assert.areEqual('Sat 1 1', next(cron));
    }
}
