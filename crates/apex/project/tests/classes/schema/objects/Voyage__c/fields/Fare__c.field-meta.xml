<CustomField><label>Fare</label><type>Currency</type><precision>8</precision><scale>2</scale></CustomField>
