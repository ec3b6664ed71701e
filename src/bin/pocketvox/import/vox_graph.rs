//! Walking a MagicaVoxel scene graph, without recursion, to find where each model stands.

use dot_vox::{Dict, DotVoxData, Model, SceneNode};

use super::vox_check::Checked;
use crate::failure::Failure;

/// A graph may use a node many times, so a small file can describe an endless walk.
const MAX_VISITS: usize = 1_000_000;

/// A turn or mirroring, and then a move.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// For each axis, the one that it takes its coordinate from and the sign.
    rows: [(u8, i8); 3],
    translation: [i64; 3],
}

impl Placement {
    const NONE: Self = Self { rows: [(0, 1), (1, 1), (2, 1)], translation: [0; 3] };

    fn of(frame: &Dict) -> Result<Self, String> {
        let mut placement = Self::NONE;
        if let Some(text) = frame.get("_r") {
            let byte =
                text.trim().parse::<u8>().ok().filter(|byte| {
                    byte & 3 != 3 && byte >> 2 & 3 != 3 && byte & 3 != byte >> 2 & 3
                });
            let byte = byte.ok_or_else(|| format!("{text:?} is no rotation"))?;
            let columns = [byte & 3, byte >> 2 & 3, 3 - (byte & 3) - (byte >> 2 & 3)];
            placement.rows = [0, 1, 2]
                .map(|row| (columns[row], if byte >> (4 + row) & 1 == 1 { -1 } else { 1 }));
        }
        if let Some(text) = frame.get("_t") {
            let numbers: Option<Vec<i32>> =
                text.split_whitespace().map(|number| number.parse().ok()).collect();
            let numbers: [i32; 3] = numbers
                .and_then(|list| list.try_into().ok())
                .ok_or_else(|| format!("{text:?} is no translation"))?;
            placement.translation = numbers.map(i64::from);
        }
        Ok(placement)
    }

    fn turn(&self, point: [i64; 3]) -> [i64; 3] {
        self.rows.map(|(column, sign)| point[usize::from(column)] * i64::from(sign))
    }

    fn after(&self, inner: &Self) -> Self {
        let rows = self.rows.map(|(column, sign)| {
            (inner.rows[usize::from(column)].0, inner.rows[usize::from(column)].1 * sign)
        });
        let moved = self.turn(inner.translation);
        Self { rows, translation: [0, 1, 2].map(|a| moved[a] + self.translation[a]) }
    }
}

pub(super) struct Instance<'a> {
    pub(super) model: &'a Model,
    /// `None` in a file with no scene graph, whose coordinates are kept.
    placement: Option<Placement>,
}

impl Instance<'_> {
    /// Where a voxel of the model lands, with Y up.
    pub(super) fn place(&self, voxel: [u8; 3]) -> [i64; 3] {
        let size = [self.model.size.x, self.model.size.y, self.model.size.z];
        let [x, y, z] = self.placement.map_or(voxel.map(i64::from), |placement| {
            // Doubled, so that the middle of a voxel is a whole number.
            let turned = placement
                .turn([0, 1, 2].map(|a| 2 * (i64::from(voxel[a]) - i64::from(size[a] / 2)) + 1));
            [0, 1, 2].map(|a| (turned[a] >> 1) + placement.translation[a])
        });
        [x, z, -y]
    }
}

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub(super) instances: Vec<Instance<'a>>,
    pub(super) hidden_nodes: usize,
    pub(super) is_animated: bool,
}

/// One node, with its attributes and keyframes read once however often it is visited.
enum Node<'a> {
    Hidden,
    Transform(Placement, u32),
    Group(&'a [u32]),
    Shape(Option<&'a Model>),
}

fn is_hidden(attributes: &Dict) -> bool {
    attributes.get("_hidden").is_some_and(|flag| flag == "1")
}

fn keyframe(attributes: &Dict) -> i64 {
    attributes.get("_f").and_then(|number| number.trim().parse().ok()).unwrap_or(0)
}

impl<'a> Layout<'a> {
    pub(super) fn of(data: &'a DotVoxData, checked: &Checked) -> Result<Self, Failure> {
        let mut layout = Self::default();
        if data.scenes.is_empty() {
            layout
                .instances
                .extend(data.models.first().map(|model| Instance { model, placement: None }));
            layout.is_animated = data.models.len() > 1;
            return Ok(layout);
        }
        let nodes = data.scenes.iter().map(|node| layout.read_node(node, data, checked));
        let nodes = nodes
            .collect::<Result<Vec<_>, _>>()
            .map_err(|cause| Failure::new(format_args!("in the scene graph, {cause}")))?;
        let mut pending = vec![(0, Placement::NONE, 0)];
        let mut visits = 0;
        while let Some((id, placement, depth)) = pending.pop() {
            let node = checked.nodes.get(&id).and_then(|&place| nodes.get(place));
            let before = pending.len();
            match *node
                .ok_or_else(|| Failure::new(format_args!("the scene graph has no node {id}")))?
            {
                _ if depth > nodes.len() => {
                    return Err(Failure::new(format_args!(
                        "the scene graph loops through node {id}"
                    )));
                }
                Node::Hidden => layout.hidden_nodes += 1,
                Node::Transform(own, child) => {
                    pending.push((child, placement.after(&own), depth + 1))
                }
                Node::Group(children) => pending
                    .extend(children.iter().rev().map(|&child| (child, placement, depth + 1))),
                Node::Shape(model) => layout
                    .instances
                    .extend(model.map(|model| Instance { model, placement: Some(placement) })),
            }
            visits += pending.len() - before;
            if visits > MAX_VISITS {
                return Err(Failure::new(format_args!(
                    "the scene graph loops or multiplies past the limit of {MAX_VISITS} nodes"
                )));
            }
        }
        Ok(layout)
    }

    fn read_node(
        &mut self,
        node: &'a SceneNode,
        data: &'a DotVoxData,
        checked: &Checked,
    ) -> Result<Node<'a>, String> {
        let (SceneNode::Transform { attributes, .. }
        | SceneNode::Group { attributes, .. }
        | SceneNode::Shape { attributes, .. }) = node;
        let layer = |id: &u32| data.layers.get(*checked.layers.get(id)?);
        Ok(match node {
            _ if is_hidden(attributes) => Node::Hidden,
            SceneNode::Transform { layer_id, .. }
                if layer(layer_id).is_some_and(|layer| is_hidden(&layer.attributes)) =>
            {
                Node::Hidden
            }
            SceneNode::Transform { frames, child, .. } => {
                self.is_animated |= frames.len() > 1;
                let first = frames
                    .iter()
                    .map(|frame| &frame.attributes)
                    .min_by_key(|frame| keyframe(frame));
                Node::Transform(first.map_or(Ok(Placement::NONE), Placement::of)?, *child)
            }
            SceneNode::Group { children, .. } => Node::Group(children),
            SceneNode::Shape { models, .. } => {
                self.is_animated |= models.len() > 1;
                let model = |id: u32| {
                    data.models
                        .get(id as usize)
                        .ok_or_else(|| format!("a shape names model {id}, which is missing"))
                };
                Node::Shape(
                    models
                        .iter()
                        .min_by_key(|frame| keyframe(&frame.attributes))
                        .map(|frame| model(frame.model_id))
                        .transpose()?,
                )
            }
        })
    }
}
