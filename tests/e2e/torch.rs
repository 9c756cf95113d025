//! Writes traces as PyTorch's profiler does.

use serde_json::{Value, json};

/// One call of an operator, with its tensors' sizes and the values of its other inputs.
#[derive(Clone)]
pub struct Call {
    pub name: &'static str,
    pub inputs: Vec<Value>,
    pub element: &'static str,
}

impl Call {
    /// An array in `inputs` is a contiguous tensor's sizes, a string is a value, and an object has
    /// a tensor's `sizes`, `strides` and `type`.
    pub fn new(name: &'static str, inputs: Value) -> Self {
        Self {
            name,
            inputs: inputs.as_array().unwrap().clone(),
            element: "float",
        }
    }

    pub fn of(self, element: &'static str) -> Self {
        Self { element, ..self }
    }

    fn arguments(&self, id: usize) -> Value {
        let each = |part: &dyn Fn(&Value) -> Value| Value::from_iter(self.inputs.iter().map(part));
        json!({
            "External id": id,
            "Input Dims": each(&|input| match input {
                Value::Array(_) => input.clone(),
                _ => input.get("sizes").cloned().unwrap_or(json!([])),
            }),
            "Input Strides": each(&|input| input.get("strides").cloned().unwrap_or(json!([]))),
            "Input type": each(&|input| json!(input.as_str().map_or(input["type"].as_str().unwrap_or(self.element), |_| "Scalar"))),
            "Concrete Inputs": each(&|input| json!(input.as_str().unwrap_or_default())),
        })
    }
}

#[derive(Default)]
pub struct Trace {
    events: Vec<Value>,
    cards: Vec<Value>,
}

impl Trace {
    pub fn on(name: &str, cus: u32, [major, minor]: [u32; 2]) -> Self {
        let lanes = if name.contains("NVIDIA") { 32 } else { 64 };
        let card = json!({"id": 0, "name": name, "numSms": cus, "warpSize": lanes,
            "computeMajor": major, "computeMinor": minor});
        Self {
            events: Vec::new(),
            cards: vec![card],
        }
    }

    /// An operator on the CPU, from and to these microseconds.
    pub fn operator(mut self, call: &Call, [start, end]: [usize; 2]) -> Self {
        let arguments = call.arguments(self.events.len() + 1);
        self.events.push(
            json!({"ph": "X", "cat": "cpu_op", "name": call.name, "tid": 1,
            "ts": start, "dur": end - start, "args": arguments}),
        );
        self
    }

    /// An operator, and kernels of so many microseconds that it launches.
    pub fn call(self, call: &Call, kernels: &[f64]) -> Self {
        let id = self.events.len() + 1;
        (self.operator(call, [id, id + 1])).launch("hipLaunchKernel", id, kernels)
    }

    pub fn launch(mut self, function: &str, operator: usize, kernels: &[f64]) -> Self {
        for time in kernels {
            let id = 1000 + self.events.len();
            self.events
                .push(json!({"ph": "X", "cat": "cuda_runtime", "name": function,
                "args": {"External id": operator, "correlation": id}}));
            self.events.push(
                json!({"ph": "X", "cat": "kernel", "name": format!("kernel_{id}"),
                "dur": time, "args": {"correlation": id, "device": 0}}),
            );
        }
        self
    }

    pub fn text(&self) -> String {
        json!({"schemaVersion": 1, "deviceProperties": self.cards, "traceEvents": self.events})
            .to_string()
    }
}
