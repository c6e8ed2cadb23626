<Role><name>Captain</name></Role>
