<RecordType><label>Sailing boat</label><active>true</active></RecordType>
