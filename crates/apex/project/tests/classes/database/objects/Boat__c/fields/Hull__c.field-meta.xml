<CustomField><type>Text</type><label>Hull</label><length>5</length><unique>true</unique><externalId>true</externalId></CustomField>
