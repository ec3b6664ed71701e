//! MagicaVoxel files, put together chunk by chunk.

pub type Attributes<'a> = &'a [(&'a str, &'a [u8])];

pub fn words(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn chunk(tag: &str, contents: &[&[u8]]) -> Vec<u8> {
    [tag.as_bytes(), &words(&[contents.concat().len() as i32, 0]), &contents.concat()].concat()
}

pub fn attributes(pairs: Attributes<'_>) -> Vec<u8> {
    let texts = pairs
        .iter()
        .flat_map(|(key, value)| [key.as_bytes(), value])
        .map(|text| [&words(&[text.len() as i32])[..], text].concat());
    [words(&[pairs.len() as i32])].into_iter().chain(texts).flatten().collect()
}

pub fn model(size: [i32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    [
        chunk("SIZE", &[&words(&size)]),
        chunk("XYZI", &[&words(&[voxels.len() as i32]), voxels.as_flattened()]),
    ]
    .concat()
}

/// A model of one voxel.
pub fn dot(colour: u8) -> Vec<u8> {
    model([1; 3], &[[0, 0, 0, colour]])
}

pub fn transform(
    id: i32,
    child: i32,
    layer: i32,
    own: Attributes<'_>,
    frame: Attributes<'_>,
) -> Vec<u8> {
    let links = words(&[child, -1, layer, 1]);
    chunk("nTRN", &[&words(&[id]), &attributes(own), &links, &attributes(frame)])
}

pub fn group(id: i32, children: &[i32]) -> Vec<u8> {
    chunk("nGRP", &[&words(&[id, 0, children.len() as i32]), &words(children)])
}

pub fn shape(id: i32, model: i32) -> Vec<u8> {
    chunk("nSHP", &[&words(&[id, 0, 1, model, 0])])
}

/// A graph that places each model once, in order, with a name that may be empty and a translation.
pub fn placed(objects: &[(&str, &str)]) -> Vec<u8> {
    let ids: Vec<_> = (0..objects.len() as i32).map(|model| 1 + 2 * model).collect();
    let nodes = objects.iter().zip(&ids).flat_map(|((name, at), &id)| {
        let (own, frame) = ([("_name", name.as_bytes())], [("_t", at.as_bytes())]);
        [transform(id, id + 1, -1, &own, &frame), shape(id + 1, id / 2)].concat()
    });
    group(0, &ids).into_iter().chain(nodes).collect()
}

pub fn material(id: i32, pairs: Attributes<'_>) -> Vec<u8> {
    chunk("MATL", &[&words(&[id]), &attributes(pairs)])
}

/// The order of a palette in which two colours have changed places.
pub fn swapped(a: usize, b: usize) -> Vec<u8> {
    let mut order: Vec<u8> = (1..=255).chain([0]).collect();
    order.swap(a - 1, b - 1);
    chunk("IMAP", &[&order])
}

pub fn vox(version: i32, chunks: &[Vec<u8>]) -> Vec<u8> {
    let children = chunks.concat();
    [&b"VOX "[..], &words(&[version]), b"MAIN", &words(&[0, children.len() as i32]), &children]
        .concat()
}
