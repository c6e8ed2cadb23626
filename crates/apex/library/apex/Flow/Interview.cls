// Flows do not run. It can only say whether the project has one.
global virtual class Interview {
    String name;

    global static Interview createInterview(String name, Map<String, Object> inputs) {
        if (Database.Store.open().having(FlowDefinitionView.SObjectType, 'ApiName', name).isEmpty()) {
            throw new TypeException('Invalid type: ' + name);
        }
        Interview made = new Interview();
        made.name = name;
        return made;
    }

    global static Interview createInterview(String namespace, String name, Map<String, Object> inputs) {
        return createInterview(name, inputs);
    }

    global void start() {
        Internal.unsupported('running the flow ' + name);
    }

    global Object getVariableValue(String variable) {
        Internal.unsupported('the variables of the flow ' + name);
        return null;
    }
}
