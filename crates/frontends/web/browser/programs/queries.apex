for (Integer i = 0; i < 3; i++) {
    insert new Account(Name = 'Reef ' + i);
    Integer found = [SELECT COUNT() FROM Account];
}
