<Queue><name>Harbour</name><queueSobject><sobjectType>Voyage__c</sobjectType></queueSobject></Queue>
