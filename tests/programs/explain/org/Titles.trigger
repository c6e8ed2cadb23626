trigger Titles on Contact(before insert, before update) {
    Causes.entitle(Trigger.new, Trigger.oldMap);
}
