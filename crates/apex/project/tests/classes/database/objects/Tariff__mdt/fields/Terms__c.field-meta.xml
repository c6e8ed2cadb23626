<CustomField><type>LongTextArea</type><length>1000</length></CustomField>
